package io.mca4j.framework;

/**
 * A parameter has a value that cannot be used. Thrown from a query or an open, it stops a starting
 * job with exit status 2 instead of letting another component take over.
 */
public final class ParameterException extends McaException {
  public ParameterException(String message) {
    super(Kind.BAD_PARAMETER, message);
  }
}
