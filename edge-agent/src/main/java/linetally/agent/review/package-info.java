/** Cases and decisions: what a person is asked, on what evidence, and what an answer does. */
@NullMarked
package linetally.agent.review;

import org.jspecify.annotations.NullMarked;
