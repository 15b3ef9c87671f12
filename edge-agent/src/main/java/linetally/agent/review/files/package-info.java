/** What the files that go to plant IT, and come back, have in common. */
@NullMarked
package linetally.agent.review.files;

import org.jspecify.annotations.NullMarked;
