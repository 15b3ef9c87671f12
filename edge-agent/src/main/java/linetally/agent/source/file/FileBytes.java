package linetally.agent.source.file;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** The bytes of an open file. */
public interface FileBytes extends Closeable {
  /** Returns how many bytes it has read, or -1 at the end. */
  int read(ByteBuffer into, long position) throws IOException;

  static FileBytes of(Path file) throws IOException {
    FileChannel channel = FileChannel.open(file);
    return new FileBytes() {
      @Override
      public int read(ByteBuffer into, long position) throws IOException {
        return channel.read(into, position);
      }

      @Override
      public void close() throws IOException {
        channel.close();
      }
    };
  }
}
