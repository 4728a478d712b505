"""Records of episodes, and the HTML report and video that are made from them."""
