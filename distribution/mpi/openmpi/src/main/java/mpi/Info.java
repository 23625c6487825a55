package mpi;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiInfo;
import org.jspecify.annotations.Nullable;

/** Hints: keys with values. */
@SuppressWarnings("AvoidCommonTypeNames") // as programs name it
public final class Info implements Freeable, Cloneable {
  private @Nullable MpiInfo core;

  public Info() throws MPIException {
    this(new MpiInfo());
  }

  Info(@Nullable MpiInfo core) {
    this.core = core;
  }

  /** Returns the hints of an argument, of which null and INFO_NULL have none. */
  static MpiInfo core(@Nullable Info info) {
    return info == null || info == MPI.INFO_NULL ? new MpiInfo() : info.live();
  }

  private MpiInfo live() {
    return ErrorClass.INFO.nonNull(core, "info");
  }

  public void set(String key, String value) throws MPIException {
    Calls.run(() -> live().set(key, value));
  }

  public @Nullable String get(String key) throws MPIException {
    return Calls.<@Nullable String>call(() -> live().get(key));
  }

  public void delete(String key) throws MPIException {
    Calls.run(() -> live().delete(key));
  }

  public int size() throws MPIException {
    return Calls.call(() -> live().size());
  }

  public String getKey(int i) throws MPIException {
    return Calls.call(() -> live().key(i));
  }

  @Override
  public Info clone() {
    return Calls.unchecked(this::dup);
  }

  public Info dup() throws MPIException {
    return Calls.call(() -> new Info(live().duplicate()));
  }

  @Override
  public void free() throws MPIException {
    Calls.call(this::live);
    core = null;
  }

  public boolean isNull() {
    return core == null;
  }
}
