<?xml version="1.0" encoding="UTF-8"?>
<!-- For a camera's driver. Fast DDS gives a sender 512 kB of shared memory, which is less than one
     image: the end of an image then overwrites its start, unless the receiver is quick.
     These 16 MB are used first. The other transports and the discovery range stay as they are. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>room_for_images</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="camera" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>room_for_images</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
