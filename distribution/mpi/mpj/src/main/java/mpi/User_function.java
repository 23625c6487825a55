package mpi;

/** The function of a program's own {@link Op}. */
public abstract class User_function {
  public User_function() {}

  /** Replaces each item of {@code inoutvec} by that of {@code invec} combined with it. */
  public abstract void Call(
      Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype)
      throws MPIException;
}
