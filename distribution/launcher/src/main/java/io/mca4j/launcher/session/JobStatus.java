package io.mca4j.launcher.session;

import java.util.List;

/**
 * A running job as {@code mca ps} shows it.
 *
 * @param size how many ranks the job has
 * @param ranks those on this host, in order
 */
public record JobStatus(String name, String label, String id, int size, List<RankStatus> ranks) {}
