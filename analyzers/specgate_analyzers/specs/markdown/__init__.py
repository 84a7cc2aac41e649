"""The Markdown reader that all dialects share: text to blocks, blocks to drafts of criteria."""
