package linetally.agent.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;

/** JSON in which numbers keep every digit, and a key may stand only once. */
public final class Json {
  public static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                  .addDecorator((factory, generator) -> new PlainNumbers(generator))
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  /** What this program wrote has no key twice, and to check that is slow. */
  private static final ObjectReader OWN =
      MAPPER.reader().without(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /**
   * The most heap that so many bytes of JSON take as a tree, while it is hashed and written. Nested
   * arrays are the worst.
   */
  public static long treeSize(long bytes) {
    return 56 * bytes;
  }

  /** Parses JSON that this program wrote. */
  public static JsonNode tree(byte[] json) {
    try {
      return OWN.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static byte[] bytes(JsonNode value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a value that this program wrote. */
  public static <T> T read(String json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same for an object that has its defaults already. */
  public static <T> T update(T value, String json) {
    try {
      return MAPPER.readerForUpdating(value).readValue(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A string's own text, and the JSON of any other value. */
  public static String text(JsonNode value) {
    return value.isTextual() || value.isIntegralNumber()
        ? value.asText()
        : new String(bytes(value), UTF_8);
  }

  /** A value's JSON, shortened. Stored causes hold it, so its form may not change. */
  public static String quoted(JsonNode value) {
    return value.isMissingNode()
        ? "nothing"
        : Ascii.truncate(new String(bytes(value), UTF_8), 80, "...");
  }

  /** Writes 0.0000001 as it came, without letting 1e999999 grow to a million digits. */
  private static final class PlainNumbers extends JsonGeneratorDelegate {
    PlainNumbers(JsonGenerator generator) {
      super(generator, false);
    }

    @Override
    public void writeNumber(BigDecimal number) throws IOException {
      boolean plain = number.scale() >= 0 && number.scale() - number.precision() <= 40;
      delegate.writeNumber(plain ? number.toPlainString() : number.toString());
    }
  }
}
