package linetally.agent.ledger;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Fact;
import linetally.agent.rules.Finding;
import linetally.agent.rules.Outcome;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Standing;
import linetally.agent.rules.State;

/**
 * How the ledger spells each kind of fact and each constant. A class or a constant can be renamed;
 * a text here can never change.
 */
public final class StoredNames {
  static final ImmutableMap<Class<? extends Fact>, String> FACTS =
      ImmutableMap.of(
          Fact.Held.class,
          "held",
          Fact.Started.class,
          "started",
          Fact.Ended.class,
          "ended",
          Fact.Doubted.class,
          "doubted",
          Fact.Looked.class,
          "looked",
          Fact.Forgotten.class,
          "forgotten",
          Fact.Decided.class,
          "decided",
          Fact.Moved.class,
          "moved");

  /** Makes Jackson use these names. */
  static final SimpleModule MODULE = new SimpleModule("stored-names");

  private static final Map<Class<?>, ImmutableBiMap<Enum<?>, String>> NAMES = new HashMap<>();

  static {
    spell(
        State.class,
        value ->
            switch (value) {
              case READY -> "READY";
              case SENDING -> "SENDING";
              case ACCEPTED -> "ACCEPTED";
              case UNKNOWN -> "UNKNOWN";
              case CONFIRMED -> "CONFIRMED";
              case FAILED -> "FAILED";
              case REVIEW -> "REVIEW";
              case CANCELLED -> "CANCELLED";
              case REMEDIATED -> "REMEDIATED";
            });
    spell(
        Reason.class,
        value ->
            switch (value) {
              case NOT_SEEN -> "NOT_SEEN";
              case STORE_UNREACHABLE -> "STORE_UNREACHABLE";
              case ATTEMPTS_EXHAUSTED -> "ATTEMPTS_EXHAUSTED";
              case NO_LOOKUP -> "NO_LOOKUP";
              case ROUTE_CHANGED -> "ROUTE_CHANGED";
              case REJECTED -> "REJECTED";
              case DUPLICATE -> "DUPLICATE";
              case MISMATCH -> "MISMATCH";
              case LATE_ARRIVAL -> "LATE_ARRIVAL";
              case VANISHED -> "VANISHED";
              case CONFLICT -> "CONFLICT";
              case AMBIGUOUS -> "AMBIGUOUS";
              case UNREADABLE -> "UNREADABLE";
              case SAME_KEY -> "SAME_KEY";
              case OVERLAP -> "OVERLAP";
            });
    spell(
        Standing.Confirmer.class,
        value ->
            switch (value) {
              case STORE -> "STORE";
              case REPLY -> "REPLY";
              case PERSON -> "PERSON";
            });
    spell(
        Outcome.Kind.class,
        value ->
            switch (value) {
              case NOT_SENT -> "NOT_SENT";
              case REFUSED -> "REFUSED";
              case REJECTED -> "REJECTED";
              case ACCEPTED -> "ACCEPTED";
              case ALTERED -> "ALTERED";
              case UNKNOWN -> "UNKNOWN";
            });
    spell(
        Finding.Kind.class,
        value ->
            switch (value) {
              case ONCE -> "ONCE";
              case NOT_SEEN -> "NOT_SEEN";
              case SEVERAL -> "SEVERAL";
              case DIFFERENT -> "DIFFERENT";
              case UNRELIABLE -> "UNRELIABLE";
            });
    spell(
        Permission.Basis.class,
        value ->
            switch (value) {
              case NO_EFFECT -> "NO_EFFECT";
              case DEDUPLICATES -> "DEDUPLICATES";
              case ORDERED -> "ORDERED";
              case BOUNDED -> "BOUNDED";
              case PERSON -> "PERSON";
            });
    spell(
        Decision.class,
        value ->
            switch (value) {
              case CONFIRM -> "CONFIRM";
              case RETRY -> "RETRY";
              case CANCEL -> "CANCEL";
              case REMEDIATE -> "REMEDIATE";
            });
    spell(
        Fact.Decided.Way.class,
        value ->
            switch (value) {
              case COMMAND -> "COMMAND";
              case API -> "API";
              case FILE -> "FILE";
              case CONSOLE -> "CONSOLE";
            });
    spell(
        UserTable.Role.class,
        value ->
            switch (value) {
              case PRODUCER -> "PRODUCER";
              case VIEWER -> "VIEWER";
              case REVIEWER -> "REVIEWER";
              case OWNER -> "OWNER";
            });
    spell(
        Incident.Kind.class,
        value ->
            switch (value) {
              case TARGET_UNREACHABLE -> "TARGET_UNREACHABLE";
              case TARGET_REFUSES -> "TARGET_REFUSES";
              case STORE_UNREACHABLE -> "STORE_UNREACHABLE";
              case SILENT -> "SILENT";
              case LEDGER_WENT_BACK -> "LEDGER_WENT_BACK";
              case RESTORED -> "RESTORED";
              case COPIED -> "COPIED";
              case DECLARATION_CONTRADICTED -> "DECLARATION_CONTRADICTED";
              case EXPORT_FAILS -> "EXPORT_FAILS";
              case INBOX_FAILS -> "INBOX_FAILS";
              case BACKUP_FAILS -> "BACKUP_FAILS";
              case CERTIFICATE_EXPIRES -> "CERTIFICATE_EXPIRES";
              case DISK_LOW -> "DISK_LOW";
              case SOURCE_FAILS -> "SOURCE_FAILS";
              case LOST_TRACK -> "LOST_TRACK";
              case CONFLICTS -> "CONFLICTS";
              case UNREADABLE -> "UNREADABLE";
              case CLOCK_WRONG -> "CLOCK_WRONG";
              case IDS_CHANGED -> "IDS_CHANGED";
            });
  }

  private StoredNames() {}

  public static String of(Enum<?> constant) {
    return requireNonNull(requireNonNull(NAMES.get(constant.getDeclaringClass())).get(constant));
  }

  static <E extends Enum<E>> E parse(Class<E> type, String name) {
    return type.cast(requireNonNull(requireNonNull(NAMES.get(type)).inverse().get(name), name));
  }

  private static <E extends Enum<E>> void spell(Class<E> type, Function<E, String> spelling) {
    NAMES.put(type, ImmutableBiMap.copyOf(Maps.toMap(EnumSet.allOf(type), spelling::apply)));
    JsonSerializer<E> writer =
        new JsonSerializer<>() {
          @Override
          public void serialize(E value, JsonGenerator out, SerializerProvider unused)
              throws IOException {
            out.writeString(spelling.apply(value));
          }
        };
    JsonSerializer<E> keyWriter =
        new JsonSerializer<>() {
          @Override
          public void serialize(E value, JsonGenerator out, SerializerProvider unused)
              throws IOException {
            out.writeFieldName(spelling.apply(value));
          }
        };
    JsonDeserializer<E> reader =
        new JsonDeserializer<>() {
          @Override
          public E deserialize(JsonParser in, DeserializationContext unused) throws IOException {
            return parse(type, in.getText());
          }
        };
    KeyDeserializer keyReader =
        new KeyDeserializer() {
          @Override
          public E deserializeKey(String key, DeserializationContext unused) {
            return parse(type, key);
          }
        };
    MODULE
        .addSerializer(type, writer)
        .addKeySerializer(type, keyWriter)
        .addDeserializer(type, reader)
        .addKeyDeserializer(type, keyReader);
  }
}
