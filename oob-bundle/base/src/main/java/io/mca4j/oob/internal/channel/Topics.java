package io.mca4j.oob.internal.channel;

import io.mca4j.framework.McaContext;
import io.mca4j.oob.Notices;
import io.mca4j.oob.internal.wire.Frame;
import io.mca4j.oob.internal.wire.MalformedFrame;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives each notice to the handler of its topic. */
public final class Topics {
  private final McaContext context;
  private final Map<String, Notices.Handler> handlers = new HashMap<>();

  Topics(McaContext context) {
    this.context = context;
  }

  public void listen(String topic, Notices.@Nullable Handler handler) {
    handlers.compute(topic, (_, _) -> handler);
  }

  public void onFrame(
      int source, long topicLength, MemorySegment payload, long offset, int length) {
    if (topicLength < 0 || topicLength > length) {
      throw new MalformedFrame("a notice is shorter than its topic");
    }
    String topic = Frame.text(payload, offset, topicLength);
    Notices.Handler handler = handlers.get(topic);
    try {
      if (handler != null) {
        handler.onNotice(source, Frame.bytes(payload, offset + topicLength, length - topicLength));
      }
    } catch (RuntimeException e) {
      context.warn("A notice on \"" + topic + "\" from rank " + source + " was not handled: " + e);
    }
  }
}
