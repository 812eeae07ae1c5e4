<?xml version="1.0" encoding="UTF-8"?>
<!-- For Humble and Jazzy. See middleware.py. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <publisher profile_name="steam_cleaner" is_default_profile="true">
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>100000000</nanosec></heartbeatPeriod>
    </times>
  </publisher>
</profiles>
