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

/** Runs the test once for each value of a variable, each time in a new JVM. Several multiply. */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(ForkedExtension.class)
@Repeatable(EnvMatrix.List.class)
public @interface EnvMatrix {
  String name();

  /** The value {@code <unset>} removes the variable. */
  String[] values();

  /** Holds several of them. */
  @Documented
  @Inherited
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.METHOD, ElementType.TYPE})
  @ExtendWith(ForkedExtension.class)
  @interface List {
    EnvMatrix[] value();
  }
}
