"""The gate of a real chat, and the masks of saved chats judged against it."""
