/** Cases: what a person is asked, on what evidence, and which decisions are safe. */
@NullMarked
package linetally.agent.review;

import org.jspecify.annotations.NullMarked;
