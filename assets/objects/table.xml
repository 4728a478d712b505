<mujoco model="table">
  <asset>
    <texture name="wood" type="2d" file="wood.png"/>
    <material name="wood" texture="wood" specular="0"/>
  </asset>
  <worldbody>
    <geom name="top" type="box" size="0.55 0.7 0.02" pos="0.35 0 -0.02" material="wood"/>
    <site name="arm"/>
  </worldbody>
</mujoco>
