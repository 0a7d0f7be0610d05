description: A signed URL for signals, replaced on every update so that its condition waits again.
