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
 * Runs a test in several JVMs at once, with one result for all. The test, and its {@code
 * BeforeEach} and {@code AfterEach} methods, can take a {@link Rank} parameter. A test whose needs
 * are not met is skipped with the reason.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(ForkedExtension.class)
public @interface Ranks {
  /**
   * How many. Left out, the run's {@code --ranks} decides, or else it is the fewest that will do.
   */
  int value() default 0;

  /** The fewest ranks, where {@link #value} is left out. */
  int min() default 1;

  /** The most ranks, where {@link #value} is left out. A run with more starts only so many. */
  int max() default 1024;

  boolean powerOfTwo() default false;

  int minNodes() default 1;

  int maxNodes() default 1024;

  /** Whether a real MPI launcher has to start the ranks, so that they can call {@code MPI_Init}. */
  boolean mpi() default false;

  /** Variables for single ranks, each as {@code 0:NAME=value}. */
  String[] env() default {};
}
