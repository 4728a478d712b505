import os,sys
from rtp_ros.install.interfaces import ros_environment
os.execvpe(sys.argv[2], sys.argv[2:], ros_environment())
