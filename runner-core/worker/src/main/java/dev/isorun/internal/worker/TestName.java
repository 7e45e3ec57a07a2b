package dev.isorun.internal.worker;

import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.TestId;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** What a test or container is called: the {@code class#method(types)[i]} part of an id. */
final class TestName {

  final String id;
  final @Nullable String className;
  final @Nullable String methodName;

  TestName(String id, @Nullable String className, @Nullable String methodName) {
    this.id = id;
    this.className = className;
    this.methodName = methodName;
  }

  static TestName ofClass(String className) {
    return new TestName(TestId.named(className).toString(), className, null);
  }

  static TestName ofMethod(String className, String methodName, String types) {
    return new TestName(
        TestId.ofMethod(className, methodName, types).toString(), className, methodName);
  }

  TestName at(int index) {
    return new TestName(
        TestId.parse(id).at(Collections.singletonList(index)).toString(), className, methodName);
  }

  Message addTo(Message event) {
    return event.with("id", id).with("class", className).with("method", methodName);
  }
}
