package dev.isorun.internal.worker.clone.library;

import static java.util.Objects.requireNonNull;

import dev.isorun.internal.worker.protocol.Message;
import java.security.Security;
import java.text.DateFormatSymbols;
import java.text.DecimalFormatSymbols;
import java.text.NumberFormat;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Locale;
import java.util.SimpleTimeZone;

/**
 * Has the JDK read those of its own tables that the clones have been seen to use: time zones, the
 * default security provider's algorithms and the formats of a locale. No default zone is chosen by
 * that, and the recorder sees the few properties that the tables depend on.
 */
final class JdkDataSupport implements LibrarySupport {
  private static final List<String> TABLES =
      Arrays.asList("sun.util.calendar.ZoneInfoFile", "sun.security.util.KnownOIDs");
  private static final String ZONE_RULES = "java.time.zone.ZoneRulesProvider";

  @Override
  public boolean warm(Message job) throws ReflectiveOperationException {
    List<String> used = job.all("load");
    for (String table : TABLES) {
      if (used.contains(table)) {
        Class.forName(table);
      }
    }
    // Each of the following is left alone where it could bring in a provider of the project's.
    if (used.contains(ZONE_RULES)
        && System.getProperty("jdk.module.path") == null
        && System.getProperty("java.time.zone.DefaultZoneRulesProvider") == null
        && ClassLoader.getSystemResource("META-INF/services/" + ZONE_RULES) == null) {
      Class.forName(ZONE_RULES);
    }
    if (used.contains("sun.util.locale.provider.LocaleProviderAdapter")
        && System.getProperty("java.locale.providers") == null) {
      readFormats(used, Locale.getDefault());
    }
    if (used.contains("sun.security.provider.SunEntries")
        && "SUN".equals(Security.getProperty("security.provider.1"))) {
      requireNonNull(Security.getProvider("SUN").getServices());
    }
    return false;
  }

  private static void readFormats(List<String> used, Locale locale) {
    if (used.contains(DecimalFormatSymbols.class.getName())) {
      requireNonNull(NumberFormat.getInstance(locale));
    }
    if (used.contains(DateFormatSymbols.class.getName())) {
      requireNonNull(DateFormatSymbols.getInstance(locale));
    }
    if (used.contains("sun.util.locale.provider.CalendarProviderImpl")) {
      requireNonNull(Calendar.getInstance(new SimpleTimeZone(0, "UTC"), locale));
    }
  }
}
