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

/** Sets environment variables in the JVM that the test gets to itself. */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(ForkedExtension.class)
@Repeatable(Env.List.class)
public @interface Env {
  /** Each is {@code NAME=value}. The value may be empty, and may hold anything but NUL. */
  String[] value();

  /** Holds several of them. */
  @Documented
  @Inherited
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.METHOD, ElementType.TYPE})
  @ExtendWith(ForkedExtension.class)
  @interface List {
    Env[] value();
  }
}
