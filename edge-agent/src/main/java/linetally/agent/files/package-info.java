/** Temporary files, manifests and CSV dialects. */
@NullMarked
package linetally.agent.files;

import org.jspecify.annotations.NullMarked;
