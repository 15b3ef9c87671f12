/** Cases and decisions: what a person is asked, on what evidence, and what an answer does. */
package linetally.agent.review;
