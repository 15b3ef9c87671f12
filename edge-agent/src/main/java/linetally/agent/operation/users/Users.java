package linetally.agent.operation.users;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.ledger.LedgerUsers;
import linetally.agent.ledger.LedgerUsers.Role;
import linetally.agent.ledger.LedgerUsers.User;
import org.jspecify.annotations.Nullable;

/** Who may use the API and the console. A token is 256 random bits, so a plain hash is enough. */
public final class Users {
  private static final int MAX_USERS = 1_000;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final LedgerUsers table;
  private final String ownerToken = newToken();
  private volatile Map<String, User> byTokenHash = Map.of();

  public Users(LedgerUsers table) {
    this.table = table;
    reload();
  }

  private synchronized void reload() {
    User owner = new User("owner", Role.OWNER, hash(ownerToken), "", Instant.EPOCH);
    byTokenHash =
        Stream.concat(table.all().stream(), Stream.of(owner))
            .collect(Collectors.toUnmodifiableMap(User::tokenHash, user -> user));
  }

  public static String newToken() {
    byte[] bytes = new byte[32];
    RANDOM.nextBytes(bytes);
    return "lt_" + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  public static String hash(String token) {
    return Hashing.sha256().hashString(token, UTF_8).toString();
  }

  /** The command line's token. It lasts for this run only. */
  public String ownerToken() {
    return ownerToken;
  }

  /** The user that an Authorization header stands for. */
  public @Nullable User byToken(@Nullable String header) {
    return header != null && header.regionMatches(true, 0, "Bearer ", 0, 7)
        ? byTokenHash.get(hash(header.substring(7).strip()))
        : null;
  }

  public boolean isFull() {
    return byTokenHash.size() > MAX_USERS;
  }

  /** False if the name is taken, or there are too many. */
  public synchronized boolean add(String name, Role role, String token) {
    return reloaded(!isFull() && table.add(new User(name, role, hash(token), "", Instant.now())));
  }

  /** The user whose name and password these are. The name may be in any letter case. */
  public Optional<User> byPassword(String name, String password) {
    Optional<User> user =
        byTokenHash.values().stream()
            .filter(
                one -> one.name().equalsIgnoreCase(name.strip()) && !one.passwordHash().isEmpty())
            .min(Comparator.comparing(one -> !one.name().equals(name.strip())));
    return Passwords.match(password, user.map(User::passwordHash).orElse(""))
        ? user
        : Optional.empty();
  }

  /** False once the user has been removed, or has another password. */
  public boolean unchanged(User user) {
    return user.equals(byTokenHash.get(user.tokenHash()));
  }

  /** False if there is no such user. */
  public boolean setPassword(String name, String password) {
    return reloaded(table.setPassword(name, Passwords.hash(password)));
  }

  public boolean remove(String name) {
    return reloaded(table.remove(name));
  }

  private boolean reloaded(boolean changed) {
    reload();
    return changed;
  }

  public List<User> all() {
    return table.all();
  }
}
