/** Small services that every stage of the runner uses: messages, files, JSON, hashes. */
@NullMarked
package dev.isorun.internal.runner.support;

import org.jspecify.annotations.NullMarked;
