package linetally.agent.app;

import java.net.URI;
import java.util.concurrent.CompletableFuture;

/** A program that runs until it is stopped. */
public interface Service extends AutoCloseable {
  URI url();

  /** Whether its work has moved since the last call. One thread calls it. */
  boolean progressed();

  /** Completes if it breaks. The process must then stop. */
  CompletableFuture<Throwable> failure();

  @Override
  void close();
}
