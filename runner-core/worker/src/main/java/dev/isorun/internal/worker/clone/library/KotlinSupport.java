package dev.isorun.internal.worker.clone.library;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.protocol.Message;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;

/** Has Kotlin's reflection read its built-in types, if the clones have been seen to use it. */
final class KotlinSupport implements LibrarySupport {
  private static final String BUILT_INS =
      "kotlin.reflect.jvm.internal.impl.builtins.KotlinBuiltIns";

  @Override
  public boolean warm(Message job) throws ReflectiveOperationException {
    if (!job.all("load").contains(BUILT_INS)) {
      return false;
    }
    Method toKotlin =
        Class.forName("kotlin.jvm.JvmClassMappingKt").getMethod("getKotlinClass", Class.class);
    Method members = Class.forName("kotlin.reflect.KClass").getMethod("getMembers");
    // What it reads is kept for each class loader: the JDK's, and that of the class path.
    for (Class<?> type :
        Arrays.asList(
            String.class,
            Integer.class,
            List.class,
            Class.forName("kotlin.Pair"),
            KotlinSupport.class)) {
      // Describing a member resolves the types in its signature.
      requireNonNull(members.invoke(toKotlin.invoke(null, type)).toString());
    }
    return true;
  }
}
