package linetally.agent.mqtt;

import java.io.IOException;

/**
 * One Paho client, for one connection. It starts clean, keeps nothing on disk and never reconnects,
 * because Paho would otherwise publish again whatever was not acknowledged.
 */
interface Session {
  int KEEP_ALIVE_SECONDS = 15;

  /** What the broker allows on this connection. */
  record Terms(int window, long maxPacket, int maxQos) {}

  /** Told on Paho's threads, where it must not block. */
  interface Listener {
    /** The broker's reason code; 0 in MQTT 3.1.1, which has none. */
    void acknowledged(int code);

    void failed(Throwable cause);
  }

  Terms connect(long timeout) throws IOException;

  /**
   * Queues a message at QoS 1.
   *
   * @return false if Paho refused before it queued anything
   */
  boolean publish(String topic, byte[] payload, Listener listener) throws IOException;

  /** Ends the connection, in an orderly way if its socket is still open, and Paho's threads. */
  void close(boolean orderly);
}
