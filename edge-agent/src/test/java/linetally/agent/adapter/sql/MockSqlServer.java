package linetally.agent.adapter.sql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import com.google.common.io.LittleEndianDataOutputStream;
import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import linetally.agent.support.Async;
import org.slf4j.LoggerFactory;

/**
 * Speaks enough of SQL Server's protocol, TDS 7.4, for the real driver to log in and run
 * statements. It parses no SQL: a test answers each request by the texts in it.
 */
final class MockSqlServer implements AutoCloseable {
  private static final int PRELOGIN = 0x12;
  private static final int LOGIN = 0x10;
  private static final int CALL = 0x03;

  /** Latin1_General, whose code page has no Ł. */
  private static final byte[] COLLATION = HexFormat.of().parseHex("0904d00034");

  /** A statement with its parameters, as bytes. */
  static final class Request {
    private final byte[] bytes;

    Request(byte[] bytes) {
      this.bytes = bytes;
    }

    boolean has(String unicode) {
      return Bytes.indexOf(bytes, unicode.getBytes(UTF_16LE)) >= 0;
    }

    boolean hasPlain(String ascii) {
      return Bytes.indexOf(bytes, ascii.getBytes(US_ASCII)) >= 0;
    }
  }

  /**
   * An error's number, or rows of text whose first has the column names, or neither for one changed
   * row.
   */
  record Answer(int error, List<List<String>> rows) {
    static final Answer DONE = new Answer(0, List.of());
  }

  final List<Request> requests = new CopyOnWriteArrayList<>();
  volatile Function<Request, Answer> answers = request -> Answer.DONE;
  private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());

  MockSqlServer() throws IOException {
    Async.daemon("mock-sql-server", this::accept).start();
  }

  private void accept() {
    try {
      while (true) {
        Socket socket = listener.accept();
        Async.daemon("mock-sql-connection", () -> serve(socket)).start();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(MockSqlServer.class).debug("Closed", e);
    }
  }

  String url() {
    return "jdbc:sqlserver://127.0.0.1:"
        + listener.getLocalPort()
        + ";databaseName=mes;encrypt=false";
  }

  private void serve(Socket socket) {
    try (socket) {
      DataInputStream in = new DataInputStream(socket.getInputStream());
      while (true) {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        int type;
        boolean last;
        do {
          type = in.readUnsignedByte();
          last = (in.readByte() & 1) == 1;
          int length = in.readUnsignedShort();
          in.skipNBytes(4);
          message.write(in.readNBytes(length - 8));
        } while (!last);
        byte[] body = reply(type, new Request(message.toByteArray()));
        socket
            .getOutputStream()
            .write(
                ByteBuffer.allocate(8 + body.length)
                    .put((byte) 4)
                    .put((byte) 1)
                    .putShort((short) (8 + body.length))
                    .putInt(0x100)
                    .put(body)
                    .array());
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(MockSqlServer.class).debug("A connection ended", e);
    }
  }

  private byte[] reply(int type, Request request) throws IOException {
    if (type == PRELOGIN) {
      // Version 16, and no encryption.
      return HexFormat.of().parseHex("00000b0006" + "0100110001" + "ff" + "100003e80000" + "02");
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    LittleEndianDataOutputStream out = new LittleEndianDataOutputStream(bytes);
    Answer answer = Answer.DONE;
    if (type == LOGIN) {
      out.write(Bytes.concat(HexFormat.of().parseHex("e308000705"), COLLATION, new byte[1]));
      out.write(HexFormat.of().parseHex("ad0a00" + "01" + "74000004" + "00" + "100003e8"));
    } else {
      requests.add(request);
      answer = answers.apply(request);
    }
    if (answer.error() != 0) {
      error(out, answer.error());
    } else if (!answer.rows().isEmpty()) {
      rows(out, answer.rows());
    }
    int status = answer.error() != 0 ? 2 : type == LOGIN ? 0 : 0x10;
    int command = answer.rows().isEmpty() ? 0xC3 : 0xC1;
    if (type == CALL) {
      done(out, 0xFF, status | 1, command);
      done(out, 0xFE, 0, 0xE0);
    } else {
      done(out, 0xFD, status, command);
    }
    return bytes.toByteArray();
  }

  private static void error(LittleEndianDataOutputStream out, int number) throws IOException {
    String text = "Error " + number;
    out.write(0xAA);
    out.writeShort(14 + 2 * text.length());
    out.writeInt(number);
    out.write(new byte[] {1, 16});
    out.writeShort(text.length());
    out.write(text.getBytes(UTF_16LE));
    out.write(new byte[6]);
  }

  private static void rows(LittleEndianDataOutputStream out, List<List<String>> rows)
      throws IOException {
    out.write(0x81);
    out.writeShort(rows.get(0).size());
    for (String name : rows.get(0)) {
      out.write(HexFormat.of().parseHex("00000000" + "0100" + "e7" + "0002"));
      out.write(COLLATION);
      out.write(name.length());
      out.write(name.getBytes(UTF_16LE));
    }
    for (List<String> row : rows.subList(1, rows.size())) {
      out.write(0xD1);
      for (String value : row) {
        out.writeShort(2 * value.length());
        out.write(value.getBytes(UTF_16LE));
      }
    }
  }

  private static void done(LittleEndianDataOutputStream out, int token, int status, int command)
      throws IOException {
    out.write(token);
    out.writeShort(status);
    out.writeShort(command);
    out.writeLong(1);
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
