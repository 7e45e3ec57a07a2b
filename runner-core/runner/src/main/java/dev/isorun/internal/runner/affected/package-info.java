/** Records what each passing fork has read, and reuses its passes while none of that changes. */
package dev.isorun.internal.runner.affected;
