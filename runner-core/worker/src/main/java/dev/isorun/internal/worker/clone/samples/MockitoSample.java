package dev.isorun.internal.worker.clone.samples;

import static org.mockito.Mockito.any;
import static org.mockito.Mockito.anyInt;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.eq;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;

import org.jspecify.annotations.Nullable;
import org.mockito.Mock;
import org.mockito.MockitoAnnotations;
import org.mockito.exceptions.base.MockitoException;

/** Uses the parts of Mockito that most tests do, through an API that Mockito 2 to 5 share. */
public final class MockitoSample {
  /** A type to mock. */
  public interface Store {
    String find(int id, String name);

    void clear();
  }

  /** A type to spy on. */
  public static class Counter {
    public int next(int value) {
      return value + 1;
    }
  }

  @Mock @Nullable Store injected;

  private MockitoSample() {}

  @SuppressWarnings("deprecation") // Its replacement came with Mockito 3.4.
  public static void exercise() {
    MockitoAnnotations.initMocks(new MockitoSample());
    Store store = mock(Store.class);
    when(store.find(anyInt(), any())).thenReturn("found");
    doThrow(new IllegalStateException()).when(store).clear();
    store.find(1, "name");
    verify(store, times(1)).find(eq(1), eq("name"));
    Counter counter = spy(new Counter());
    counter.next(1);
    verify(counter).next(1);
  }

  /** Leaves the class of the type's mocks in Mockito's cache. */
  public static void generate(Class<?> type) {
    try {
      verifyNoMoreInteractions(mock(type));
    } catch (MockitoException e) {
      // The test that mocks this type gets the same error.
    }
  }
}
