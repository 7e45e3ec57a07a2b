package dev.isorun.internal.runner.order.search;

import dev.isorun.internal.runner.results.Finding;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a search found out about its subject.
 *
 * @param kind null if it passed, or was skipped, in every order
 * @param alone its result in a JVM of its own, when the search began
 * @param culprits for an incidental dependence, just one order that shows it, if any is known
 * @param lasting whether it has failed alone ever since the culprits ran, so that they could not be
 *     narrowed any further
 */
public record Diagnosis<T>(
    Finding.@Nullable Kind kind, Result alone, List<T> culprits, boolean lasting) {}
