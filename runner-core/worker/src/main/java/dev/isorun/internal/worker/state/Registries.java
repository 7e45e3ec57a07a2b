package dev.isorun.internal.worker.state;

import java.security.Provider;
import java.security.Security;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Registrations whose fields would say little to a user: security providers, management beans and
 * Mockito's static mocks. Other registries of the JDK are seen well enough by their static fields.
 */
final class Registries {
  static final String PROVIDERS = "java.security.Security.providers";

  private Registries() {}

  static @Nullable List<Setting> providers(Memory memory) {
    if (memory.initializedClass("sun.security.jca.Providers") == null) {
      return null;
    }
    return Collections.singletonList(
        Setting.of(
            PROVIDERS,
            () -> NamedState.listOf(Security.getProviders(), memory),
            value -> {
              for (Provider provider : Security.getProviders()) {
                Security.removeProvider(provider.getName());
              }
              for (Object provider : NamedState.elementsOf(value)) {
                Security.addProvider((Provider) provider);
              }
            }));
  }

  static List<Setting> managementBeans(Memory memory) {
    List<Setting> settings = new ArrayList<>();
    if (memory.initializedClass("javax.management.MBeanServerFactory") != null) {
      for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
        for (ObjectName name : new TreeSet<>(server.queryNames(null, null))) {
          if (!name.getDomain().matches("java\\..*|jdk\\..*|com\\.sun\\..*|JMImplementation")) {
            settings.add(
                Setting.resource(
                    "mbean:" + name,
                    "registered",
                    () -> server.isRegistered(name),
                    () -> memory.call(server, "unregisterMBean", name)));
          }
        }
      }
    }
    return settings;
  }

  /** The mocks of static methods and of constructors that are open on this thread. */
  static List<Setting> staticMocks(Memory memory) {
    List<Setting> settings = new ArrayList<>();
    Class<?> mocking = memory.initializedClass("org.mockito.internal.util.MockUtil");
    Object maker = memory.read(mocking, "defaultMockMaker");
    maker = maker != null ? maker : memory.read(mocking, "mockMaker");
    Object delegate = memory.read(maker, "inlineDelegateByteBuddyMockMaker");
    for (String field : Arrays.asList("mockedStatics", "mockedConstruction")) {
      Object perThread = memory.read(delegate != null ? delegate : maker, field);
      Map<?, ?> mocks = perThread == null ? null : (Map<?, ?>) memory.call(perThread, "get");
      if (mocks != null) {
        for (Object type : new ArrayList<>(mocks.keySet())) {
          settings.add(
              Setting.resource(
                  "mock:" + ((Class<?>) type).getName(),
                  field.equals("mockedStatics") ? "open static mock" : "open construction mock",
                  () -> mocks.containsKey(type),
                  () -> mocks.remove(type)));
        }
      }
    }
    return settings;
  }
}
