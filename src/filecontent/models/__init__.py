"""What is known of models: profiles, context windows and prices."""
