/** What the files that go to plant IT, and come back, have in common. */
package linetally.agent.review.files;
