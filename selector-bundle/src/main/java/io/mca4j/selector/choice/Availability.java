package io.mca4j.selector.choice;

import java.util.OptionalInt;

/** What is known about a candidate's ability to run. */
public sealed interface Availability {
  /** It has not been queried. */
  record Unasked() implements Availability {}

  /** It can run, with the priority that its query gave, if any. */
  record Offer(OptionalInt priority) implements Availability {}

  /** It cannot run. */
  record Refusal(Cause cause, String reason) implements Availability {
    /** Returns the reason as the rest of a sentence that starts with the component. */
    public String sentence() {
      return cause.verb + ": " + reason;
    }
  }

  /** Why a candidate cannot run. */
  enum Cause {
    /** It said so itself. */
    DECLINED("declined"),
    /** Its query threw, or it was built for another API. */
    UNFIT("cannot run"),
    /** It lacks a package or a service, which another bundle may yet bring. */
    UNRESOLVED("cannot be loaded"),

    /** The user has disabled it, and so needs no warning. */
    DISABLED("cannot be loaded"),
    /**
     * Its bundle was stopped or updated as it loaded. The event that follows brings another try.
     */
    CHANGED("cannot be loaded"),
    /** It threw or hung while it started. */
    FAILED("failed to start"),
    /** It cannot use a parameter's value. */
    BAD_PARAMETER("rejected a parameter");

    private final String verb;

    Cause(String verb) {
      this.verb = verb;
    }
  }
}
