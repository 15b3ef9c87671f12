/**
 * The folder source. {@code FolderTree} knows which files exist, and a {@code FollowedFile} how far
 * one has been read. Start with {@code FolderSource}.
 */
package linetally.agent.adapter.folder;
