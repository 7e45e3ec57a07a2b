package probed;

import java.io.Closeable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;

/** Static state of many kinds. It is outside isorun's packages, which a probe skips. */
public final class Statics {
  public static final Map<String, String> MAP = Collections.synchronizedMap(new HashMap<>());
  public static final List<String> LIST = new ArrayList<>(List.of("a", "b", "c"));
  public static final ThreadLocal<String> USER = ThreadLocal.withInitial(() -> "nobody");
  public static final AtomicInteger COUNT = new AtomicInteger();
  public static final StringBuilder TEXT = new StringBuilder("a");
  public static final Semaphore PERMITS = new Semaphore(1);
  public static final ExecutorService POOL = Executors.newFixedThreadPool(1);
  public static final ExecutorService STEALING = new ForkJoinPool(1);
  public static final Timer TIMER = new Timer(true);
  public static final DefaultListableBeanFactory BEANS = new DefaultListableBeanFactory();

  public static Map<String, Class<?>> parsers = new HashMap<>();
  public static final List<Closeable> OPEN = new ArrayList<>();

  static {
    BEANS.registerSingleton("settings", new Settings());
  }

  private Statics() {}

  /** An enum with a field that changes. */
  public enum Mode {
    STRICT;

    @SuppressWarnings("ImmutableEnumChecker")
    public boolean suspended;
  }

  /** A bean. */
  public static final class Settings {
    public int limit = 10;
  }

  /** The interface of a management bean. */
  public interface GaugeMBean {
    int getLevel();
  }

  /** A management bean. */
  public static final class Gauge implements GaugeMBean {
    @Override
    public int getLevel() {
      return 1;
    }
  }

  public static int rate() {
    return 20;
  }
}
