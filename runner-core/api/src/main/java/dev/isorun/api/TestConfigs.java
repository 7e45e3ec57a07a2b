package dev.isorun.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.platform.commons.annotation.Testable;

/**
 * Marks a static method with no parameters that returns a stream, an iterable or an array of {@link
 * TestConfig}. Each is a test with a JVM of its own, in which the method is called again to pick it
 * by its name. The annotations of this package on the method and its class apply to all of them.
 */
@Documented
@Testable
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface TestConfigs {}
