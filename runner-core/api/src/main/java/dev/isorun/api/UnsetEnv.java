package dev.isorun.api;

import dev.isorun.internal.api.ForkedExtension;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/** Removes environment variables from the JVM that the test gets to itself. */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(ForkedExtension.class)
@Repeatable(UnsetEnv.List.class)
public @interface UnsetEnv {
  /** Their names. */
  String[] value();

  /** Holds several of them. */
  @Documented
  @Inherited
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.METHOD, ElementType.TYPE})
  @ExtendWith(ForkedExtension.class)
  @interface List {
    UnsetEnv[] value();
  }
}
