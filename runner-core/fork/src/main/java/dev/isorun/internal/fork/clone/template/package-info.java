/** The processes of cloning: building templates, keeping them, and starting their clones. */
@NullMarked
package dev.isorun.internal.fork.clone.template;

import org.jspecify.annotations.NullMarked;
