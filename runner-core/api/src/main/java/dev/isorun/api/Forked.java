package dev.isorun.api;

import dev.isorun.internal.api.ForkedExtension;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test method, or each test of a class, in a JVM of its own. The other annotations of this
 * package imply it. What a method says wins over what its class says.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(ForkedExtension.class)
public @interface Forked {

  /**
   * Such as {@code 500ms}, {@code 60s} or {@code 2m}. By default the runner's, else ten minutes.
   */
  String timeout() default "";

  /** Added to the JVM's other arguments. */
  String[] jvmArgs() default {};

  /** Whether to inherit no environment variable. */
  boolean clearEnv() default false;

  /** How many GPUs the JVM, or each rank, has to itself. Without them the test is skipped. */
  int gpus() default 0;

  /**
   * Counted resources that the test holds while it runs: {@code "database"}, {@code "licence=2"}.
   */
  String[] resources() default {};

  /** Whether no other test may run meanwhile. */
  boolean exclusive() default false;
}
