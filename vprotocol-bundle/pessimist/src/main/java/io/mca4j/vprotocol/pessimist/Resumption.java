package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.McaContext;
import io.mca4j.framework.ParameterException;
import io.mca4j.framework.Parameters;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Has all ranks of a starting job load the same save, the newest that is whole for each. No rank
 * can send yet, so they agree through files in the folder of this run. Each appears by a rename,
 * and stays, so a rank that is restarted meanwhile just begins again.
 *
 * <pre>
 * candidates     from rank 0, once it owns the folder: the ids to try, in order
 * votes-ID/R     from rank R: what is wrong with its part, or nothing
 * verdict-ID     from rank 0: the first thing that is wrong, or nothing
 * </pre>
 */
final class Resumption {
  private static final String CANDIDATES = "candidates";
  private static final String VERDICT = "verdict-";

  /** How much later than another rank the first may start. */
  private static final Duration START_SKEW = Duration.ofMinutes(2);

  private static final long MAX_PAUSE_MS = 250;

  private final SaveFolder folder;
  private final McaContext context;
  private final Parameters parameters;
  private final Identity identity;

  Resumption(SaveFolder folder, McaContext context) {
    this.folder = folder;
    this.context = context;
    parameters = context.parameters();
    identity = folder.identity();
  }

  /** Returns whether this run went on from that save, so that its logs are the same. */
  static boolean beganWith(SaveFolder folder, String id) throws IOException {
    Path verdict = folder.runFolder().resolve(VERDICT + id);
    return Files.exists(verdict) && Files.size(verdict) == 0;
  }

  /** On rank 0: refuses a folder that holds anything but saves of this command. */
  void refuseOtherJobs() throws IOException {
    for (String id : folder.saves()) {
      SaveManifest found;
      try {
        found = folder.manifest(id);
      } catch (SaveManifest.UnknownVersion e) {
        throw refusal(
            "holds a save that "
                + e.getMessage()
                + ". Use the mca4j that wrote it, or name another folder.");
      } catch (IOException damaged) {
        continue; // The vote on it will say so.
      }
      if (!found.program().equals(folder.program()) || found.ranks() != identity.size()) {
        throw refusal(
            "holds a save of `%s` on %s ranks, not of `%s` on %s."
                    .formatted(found.program(), found.ranks(), folder.program(), identity.size())
                + " Run that command to resume it, name another folder, or delete this one.");
      }
    }
  }

  /** Fills an empty storage, and returns the number of the save; or returns 0 if there is none. */
  long run(Storage storage, long minChunkBytes) throws IOException, InterruptedException {
    Path run = folder.runFolder();
    if (identity.rank() == 0) {
      folder.deleteLeftovers();
      publish(run.resolve(CANDIDATES), String.join("\n", folder.saves()));
    }
    Duration timeout = parameters.duration(Saving.TIMEOUT);
    Duration patience =
        Collections.min(List.of(timeout, START_SKEW)).plus(parameters.duration(Saving.LEASE));
    List<String> candidates = await(run.resolve(CANDIDATES), patience).lines().toList();
    folder.makeFolder(folder.rankFolder());
    Files.delete(Files.createTempFile(folder.rankFolder(), "trial", ""));
    for (String id : candidates) {
      if (tryToLoad(id, storage, minChunkBytes, timeout)) {
        return SaveManifest.number(id);
      }
    }
    if (!candidates.isEmpty()) {
      throw refusal("holds no save that is whole. Restore its files, or delete it to start over.");
    }
    return 0;
  }

  private boolean tryToLoad(String id, Storage storage, long minChunkBytes, Duration timeout)
      throws IOException, InterruptedException {
    Path votes = folder.runFolder().resolve("votes-" + id);
    Path verdict = folder.runFolder().resolve(VERDICT + id);
    byte[] head = {};
    String time = "";
    String problem = "";
    try {
      time = identity.rank() == 0 ? folder.manifest(id).time().toString() : "";
      head = new SavedLog(folder).read(id, storage, minChunkBytes);
    } catch (IOException e) {
      problem = SaveFolder.reason(e);
    }
    publish(votes.resolve(Integer.toString(identity.rank())), problem);
    if (identity.rank() == 0) {
      String found = firstProblem(votes, timeout);
      publish(verdict, found);
      String save = "save " + SaveManifest.number(id) + " in " + folder.root();
      context.warn(
          found.isEmpty()
              ? "resuming from " + save + ", made at " + time
              : "passing over " + save + ", which is damaged: " + found);
    }
    if (!await(verdict, timeout).isEmpty()) {
      Log.erase(storage);
      return false;
    }
    if (!problem.isEmpty()) {
      throw new IOException(problem); // An earlier incarnation could read it.
    }
    Head.restore(storage, head);
    return true;
  }

  private String firstProblem(Path votes, Duration timeout)
      throws IOException, InterruptedException {
    Set<String> listed = new HashSet<>();
    for (int rank = 0; rank < identity.size(); rank++) {
      Path vote = votes.resolve(Integer.toString(rank));
      if (!listed.contains(Integer.toString(rank))) {
        await(vote, timeout);
        listed.addAll(SaveFolder.list(votes));
      }
      String problem = Files.readString(vote);
      if (!problem.isEmpty()) {
        return problem;
      }
    }
    return "";
  }

  private void publish(Path file, String text) throws IOException {
    Path parent = Objects.requireNonNull(file.getParent());
    folder.makeFolder(parent);
    Path draft = Files.writeString(Files.createTempFile(parent, "draft", ""), text);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private String await(Path file, Duration timeout) throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    while (!isListed(file)) {
      Duration waited = Duration.ofNanos(System.nanoTime() - startNs);
      if (waited.compareTo(timeout) > 0) {
        throw refusal(
            "does not show rank %s the file %s, which another rank should have written within %s s."
                    .formatted(identity.rank(), folder.root().relativize(file), timeout.toSeconds())
                + " All hosts must share this folder; if they do, raise "
                + Saving.TIMEOUT
                + ".");
      }
      Thread.sleep(Math.clamp(waited.toMillis() / 8, 1, MAX_PAUSE_MS));
    }
    return Files.readString(file);
  }

  /** NFS may remember for a minute that a name was missing, but a listing asks the server. */
  private boolean isListed(Path path) throws IOException {
    Path parent = Objects.requireNonNull(path.getParent());
    return path.equals(folder.root())
        || (isListed(parent)
            && SaveFolder.list(parent).contains(String.valueOf(path.getFileName())));
  }

  private ParameterException refusal(String problemAndFix) {
    return parameters.invalid(Saving.DIR, problemAndFix);
  }
}
