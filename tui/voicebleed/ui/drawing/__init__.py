"""State in, styled lines out. Text from users and models is never parsed as markup."""
