package io.mca4j.oob.internal.match;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A member of at most one circular list; or, as that list's head, a queue. */
public class Node {
  private Node previous = this;
  private Node next = this;

  public final boolean isEmpty() {
    return next == this;
  }

  /** Returns the first member, or null. */
  public final @Nullable Node first() {
    return isEmpty() ? null : next;
  }

  public final void add(Node member) {
    member.previous = previous;
    member.next = this;
    previous.next = member;
    previous = member;
  }

  /** Leaves the list. It is harmless outside one. */
  public final void unlink() {
    if (isEmpty()) {
      return;
    }
    previous.next = next;
    next.previous = previous;
    previous = this;
    next = this;
  }

  public final void copyTo(List<Node> members) {
    for (Node member = next; member != this; member = member.next) {
      members.add(member);
    }
  }
}
