package dev.isorun.internal.worker.clone;

import dev.isorun.internal.worker.touch.RecorderLibrary;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The random generators that exist at a freeze, which would repeat their numbers in every clone.
 */
public final class RandomSources {
  private static final int SEED_BYTES = 32;

  private final List<Random> generators;
  private final List<AtomicLong> seeders = new ArrayList<>();
  private final List<Object> secureGenerators = new ArrayList<>();
  private final @Nullable Field threadSeed;

  /** {@code unseeded} are the instances of {@link Random} that were given no seed. */
  RandomSources(Map<String, Class<?>> initialized, List<Random> unseeded)
      throws IOException, ReflectiveOperationException {
    this.generators = unseeded;
    boolean threadLocal = initialized.containsKey("java.util.concurrent.ThreadLocalRandom");
    this.threadSeed = threadLocal ? Internals.field(Thread.class, "threadLocalRandomSeed") : null;
    for (Class<?> type : initialized.values()) {
      if (seedsNewGenerators(type.getName())) {
        Field seeder = Internals.findField(type, "seeder", "defaultGen", "DEFAULT_GEN");
        if (seeder != null && seeder.getType() == AtomicLong.class) {
          seeders.add((AtomicLong) seeder.get(null));
        }
      }
    }
    // The default SecureRandom mixes one of these into what it has buffered from the kernel.
    findSecure(initialized.get("sun.security.provider.SecureRandom"), "state", null);
    findSecure(initialized.get("sun.security.provider.AbstractDrbg"), "instantiated", false);
  }

  private static boolean seedsNewGenerators(String name) {
    return name.equals("java.util.concurrent.ThreadLocalRandom")
        || name.equals("java.util.SplittableRandom")
        || name.startsWith("jdk.random.")
        || name.startsWith("jdk.internal.random.");
  }

  /** One that has no state yet seeds itself on first use. */
  private void findSecure(@Nullable Class<?> type, String stateField, @Nullable Object noState)
      throws IOException, ReflectiveOperationException {
    if (type != null) {
      for (Object generator : CloneLibrary.instancesOf(type)) {
        if (!Objects.equals(Internals.get(generator, stateField), noState)) {
          secureGenerators.add(generator);
        }
      }
    }
  }

  /** All plain instances of {@link Random}, for a process that has run no project code. */
  public static List<Random> allInstances() throws IOException {
    List<Random> found = new ArrayList<>();
    for (Object generator : CloneLibrary.instancesOf(Random.class)) {
      if (generator.getClass() == Random.class) {
        found.add((Random) generator);
      }
    }
    return found;
  }

  void reseed() throws IOException, ReflectiveOperationException {
    try (DataInputStream kernel =
        new DataInputStream(new BufferedInputStream(new FileInputStream("/dev/urandom"), 256))) {
      for (Random generator : generators) {
        generator.setSeed(kernel.readLong());
      }
      for (AtomicLong seeder : seeders) {
        seeder.set(kernel.readLong());
      }
      if (threadSeed != null) {
        for (Thread thread : allThreads()) {
          threadSeed.setLong(thread, kernel.readLong());
        }
      }
      for (Object generator : secureGenerators) {
        byte[] seed = new byte[SEED_BYTES];
        kernel.readFully(seed);
        Method supplement = generator.getClass().getMethod("engineSetSeed", byte[].class);
        RecorderLibrary.open(supplement);
        supplement.invoke(generator, (Object) seed);
      }
    }
  }

  private static Thread[] allThreads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads = new Thread[root.activeCount() + 16];
    int count = root.enumerate(threads);
    return Arrays.copyOf(threads, count);
  }
}
