package dev.isorun.internal.worker.clone.setup;

import dev.isorun.internal.worker.clone.Internals;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import dev.isorun.internal.worker.protocol.Protocol;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.hierarchical.Node;
import org.junit.platform.launcher.TestIdentifier;

/**
 * The gate for Jupiter. The engine lists a class's children before it runs the class's set-up. So
 * they are replaced by one proxy, which takes on the chosen child when the engine prepares it.
 */
public final class JupiterGate implements TestGate, InvocationHandler {
  private final Message ownBatch;
  private final Chooser chooser;
  private final boolean makesInstance;
  private final boolean instanceIsSpare;
  private final String classId;
  private final Map<String, TestDescriptor> tests = new LinkedHashMap<>();
  private @Nullable TestDescriptor testClass;
  private @Nullable TestDescriptor chosen;

  /**
   * @param share the {@link CloneProtocol#SHARE} request. An application's set-up includes an
   *     instance of the class, since an extension may start it only for that
   */
  public JupiterGate(Message ownBatch, Chooser chooser, Message share) {
    this.makesInstance = share.flag("application");
    this.instanceIsSpare = share.flag("spareInstance");
    this.ownBatch = ownBatch;
    this.chooser = chooser;
    this.classId = ownBatch.get("uid").substring(0, ownBatch.get("uid").lastIndexOf("/["));
  }

  @Override
  public Message wholeClass() {
    return new Message(Protocol.BATCH)
        .withAll("engine", ownBatch.all("engine"))
        .with("uid", classId);
  }

  @Override
  public FilterResult apply(TestDescriptor test) {
    if (test.getUniqueId().toString().equals(classId)) {
      testClass = test;
    }
    return FilterResult.included(null);
  }

  @Override
  public void executionStarted(TestIdentifier started) {
    TestDescriptor parent = testClass;
    if (parent == null || !started.getUniqueId().equals(classId)) {
      return;
    }
    for (TestDescriptor child : new ArrayList<>(parent.getChildren())) {
      tests.put(child.getUniqueId().toString(), child);
      parent.removeChild(child);
      child.setParent(parent);
    }
    chosen = tests.get(ownBatch.get("uid"));
    if (chosen != null) {
      Class<?>[] roles = {TestDescriptor.class, Node.class};
      parent.addChild(
          (TestDescriptor) Proxy.newProxyInstance(Node.class.getClassLoader(), roles, this));
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] args)
      throws Throwable {
    if (method.getName().equals("prepare")) {
      Object context = choose(proxy, Objects.requireNonNull(args)[0]);
      return Internals.call(Objects.requireNonNull(chosen), method, context);
    }
    return Internals.call(Objects.requireNonNull(chosen), method, args);
  }

  /** Runs all but the last of the chosen tests, and returns the context to prepare that one in. */
  private Object choose(Object proxy, Object classContext) throws Throwable {
    ClassSource source = (ClassSource) Objects.requireNonNull(testClass).getSource().get();
    Class<?> type = source.getJavaClass();
    Object context = classContext;
    if (makesInstance) {
      FirstInstance first = new FirstInstance(classContext);
      String objection = first.make(type, Objects.requireNonNull(chosen), tests.values());
      if (first.hasFailed()) {
        return first.context();
      }
      context = instanceIsSpare ? classContext : first.context();
      if (objection != null) {
        chooser.decline(objection);
      }
    }
    SiblingTasks siblings = SiblingTasks.find(proxy);
    List<String> wanted = chooser.afterSetUp(type, siblings != null).all("uid");
    List<TestDescriptor> inOrder = new ArrayList<>(tests.values());
    inOrder.removeIf(test -> !wanted.contains(test.getUniqueId().toString()));
    if (inOrder.isEmpty()) {
      throw new IllegalStateException("its class does not have " + wanted);
    }
    chosen = inOrder.remove(inOrder.size() - 1);
    for (TestDescriptor test : inOrder) {
      Objects.requireNonNull(siblings).run(test, context);
    }
    return context;
  }
}
