package dev.isorun.transport.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.transport.ffi.CValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Facts about a C header, which the C compiler is asked to confirm. */
public final class Header {
  private final List<String> compiler;
  private final StringBuilder source =
      new StringBuilder("#include <stddef.h>\n#include <stdint.h>\n");

  private UnaryOperator<String> rename = UnaryOperator.identity();

  public Header(List<String> compiler, String... includes) {
    this.compiler = compiler;
    for (String include : includes) {
      source.append("#include <").append(include).append(">\n");
    }
  }

  public Header(String... includes) {
    this(List.of("cc"), includes);
    Needs.program("cc", "gcc");
  }

  /** Whether the includes can be found; ask before stating any fact. */
  public boolean isInstalled() {
    return compile("-M", source.toString()).exitCode() == 0;
  }

  /** The facts that follow are about a header that has another prefix in its names. */
  public Header renaming(String prefix, String replacement) {
    rename = expression -> expression.replace(prefix, replacement);
    return this;
  }

  public Header value(String expression, long expected) {
    source.append(
        "_Static_assert((long) (%s) == %dL, \"%1$s\");\n"
            .formatted(rename.apply(expression), expected));
    return this;
  }

  /** Every constant of these classes that has a {@link CValue}. */
  public Header constantsOf(Class<?>... classes) {
    for (Class<?> type : classes) {
      List<Field> fields =
          Arrays.stream(type.getDeclaredFields())
              .filter(field -> field.isAnnotationPresent(CValue.class))
              .toList();
      assertThat(fields).as("constants of %s", type).isNotEmpty();
      for (Field field : fields) {
        field.setAccessible(true);
        try {
          value(field.getAnnotation(CValue.class).value(), ((Number) field.get(null)).longValue());
        } catch (IllegalAccessException e) {
          throw new AssertionError(e);
        }
      }
    }
    return this;
  }

  /** One function to a line, as {@code name(parameters)}; {@code type.field} is a table's entry. */
  public Header functions(String returns, String lines) {
    lines
        .lines()
        .forEach(
            line -> {
              String name = line.substring(0, line.indexOf('('));
              String function = name.contains(".") ? "*((" + name.replace(".", " *) 0)->") : name;
              value(
                  "__builtin_types_compatible_p(__typeof__(%s), %s %s)"
                      .formatted(function, returns, line.substring(name.length())),
                  1);
            });
    return this;
  }

  public Header line(String code) {
    source.append(code).append('\n');
    return this;
  }

  public void verify() {
    compile("-fsyntax-only", source.toString()).succeeded();
  }

  /** Also runs statements, for the facts that are not constant expressions. */
  public void verifyAtRunTime(String statements) {
    String program = Child.WORK.resolve("header-check").toString();
    compile("-o" + program, source + "#include <assert.h>\nint main(void) {\n" + statements + "}\n")
        .succeeded();
    Child.run(Map.of(), List.of(program)).succeeded();
  }

  private Child compile(String option, String code) {
    try {
      Path file =
          Files.writeString(Files.createDirectories(Child.WORK).resolve("header-check.c"), code);
      return Child.run(
          Map.of(), Stream.concat(compiler.stream(), Stream.of(option, file.toString())).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
