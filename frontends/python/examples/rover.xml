<mujoco>
  <worldbody>
    <geom type="plane" size="0 0 1" rgba=".45 .45 .45 1"/>
    <body name="rock" pos="5 -2 .3"><geom type="box" size=".3 .3 .3" rgba=".47 .47 .45 1"/></body>
    <body name="beacon" pos="6 3 .3"><geom size=".3" rgba=".9 .1 .1 1"/></body>
    <body name="rover" pos="0 0 .25">
      <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint axis="0 0 1"/>
      <geom type="box" size=".3 .2 .1"/>
      <camera pos="0 0 .4" xyaxes="0 -1 0 0 0 1" fovy="90"/>
    </body>
  </worldbody>
</mujoco>
