package io.mca4j.oob.tcp;

import java.util.LinkedHashMap;
import java.util.Map;

/** What a module has done. The polling thread writes; a reader may see slightly old values. */
final class TcpCounters {
  long links;
  long bytesSent;
  long bytesReceived;
  long writes;
  long reads;
  long windowFull;
  long resumes;
  long probes;
  long addressesSkipped;
  long strangersRefused;
  long acceptsFailed;
  long bufferBytes;

  Map<String, Long> snapshot() {
    Map<String, Long> all = new LinkedHashMap<>();
    all.put("links", links);
    all.put("bytes_sent", bytesSent);
    all.put("bytes_received", bytesReceived);
    all.put("writes", writes);
    all.put("reads", reads);
    all.put("window_full", windowFull);
    all.put("resumes", resumes);
    all.put("probes", probes);
    all.put("addresses_skipped", addressesSkipped);
    all.put("strangers_refused", strangersRefused);
    all.put("accepts_failed", acceptsFailed);
    all.put("buffer_bytes", bufferBytes);
    return all;
  }
}
