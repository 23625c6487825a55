package io.mca4j.launcher.profile;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** Lays out a profile as one HTML page, with no script and nothing to fetch. */
final class ProfilePage {
  private static final int MAX_SITES = 12;
  private static final int MAX_CAUSES = 3;
  private static final int MAX_MARKS = 40;

  private ProfilePage() {}

  /** {@code caveats} are sentences that say what the page lacks. */
  static String of(Profile profile, String program, List<String> caveats) throws IOException {
    Markup page = new Markup();
    Charts charts = new Charts(profile, page);
    page.add("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">");
    page.add("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">");
    page.add(
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">");
    page.add("<title>Profile of %s</title><style>%s</style></head><body>", program, style());
    page.add("<h1>%s</h1>", Finding.of(profile));
    page.add(
        "<p class=\"note\"><code>%s</code> on %s %s, for %s.</p>",
        program, profile.size, profile.size == 1 ? "rank" : "ranks", Units.time(profile.lengthNs));
    caveats.forEach(caveat -> page.add("<p class=\"caveat\">%s</p>", caveat));
    page.add("<h2>Computing against waiting</h2>");
    page.add(
        "<p class=\"note\"><i class=\"compute\"></i>computing <i class=\"wait\"></i>in messaging calls</p>");
    charts.computeAgainstWaiting();
    sites(profile, page);
    page.add("<h2>Timeline</h2>");
    page.add(
        "<p class=\"note\">From <i class=\"compute\"></i>computing to <i class=\"wait\"></i>in calls. S marks a swap, and R a restart.</p>");
    charts.timeline();
    marks(profile, page);
    page.add("<div class=\"pair\"><section><h2>Who sends to whom</h2>");
    charts.matrix();
    page.add("</section><section><h2>Message sizes</h2>");
    charts.sizes();
    return page.add("</section></div></body></html>").toString();
  }

  /** It has no character that {@link Markup} would escape. */
  private static String style() throws IOException {
    try (InputStream in =
        Objects.requireNonNull(ProfilePage.class.getResourceAsStream("profile.css"))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static void sites(Profile profile, Markup page) {
    page.add("<h2>Where the ranks wait</h2>");
    if (profile.sites.isEmpty()) {
      page.add("<p class=\"note\">No rank spent long enough in calls to be sampled.</p>");
      return;
    }
    long all = profile.sites.stream().mapToLong(site -> site.waitedNs).sum();
    page.add(
        "<table><tr><th>Call</th><th class=\"n\">Time, all ranks</th><th class=\"n\">Share</th><th>Who waits</th><th>For whom</th></tr>");
    for (Profile.Site site : profile.sites.stream().limit(MAX_SITES).toList()) {
      String causes =
          site.worstCauses().stream()
              .filter(cause -> 100 * cause.getValue() >= site.waitedNs)
              .limit(MAX_CAUSES)
              .map(
                  cause ->
                      "rank "
                          + cause.getKey()
                          + " ("
                          + Units.percent(cause.getValue(), site.waitedNs)
                          + ")")
              .collect(Collectors.joining(", "));
      page.add(
          "<tr><td><code>%s</code></td><td class=\"n\">%s</td><td class=\"n\">%s</td><td>%s</td><td>%s</td></tr>",
          site.name,
          Units.time(site.waitedNs),
          Units.percent(site.waitedNs, all),
          who(List.copyOf(site.ranks)),
          causes);
    }
    page.add("</table>");
  }

  private static String who(List<Integer> ranks) {
    String listed = Units.ranks(ranks);
    return listed.length() <= 40 ? listed : ranks.size() + " ranks";
  }

  private static void marks(Profile profile, Markup page) {
    page.add("<ul>");
    for (Profile.Mark mark : profile.marks.stream().limit(MAX_MARKS).toList()) {
      page.add(
          "<li>At %s on %s: %s</li>",
          Units.time(Math.max(0, mark.atNs())), who(mark.ranks()), mark.text());
    }
    if (profile.marks.size() > MAX_MARKS) {
      page.add("<li>and %s more</li>", profile.marks.size() - MAX_MARKS);
    }
    page.add("</ul>");
  }
}
