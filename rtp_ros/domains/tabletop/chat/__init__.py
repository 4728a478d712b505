"""A frozen chat or vision-language model as the policy, as a critic, or as the monitor's voice."""
