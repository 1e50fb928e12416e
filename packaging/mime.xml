<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ranklane-view">
    <comment>Ranklane view</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.ranklane-view"/>
  </mime-type>
  <mime-type type="application/x-ranklane-index">
    <comment>Ranklane trace index</comment>
    <magic priority="60">
      <match type="string" offset="1" value="RANKLANE INDEX"/>
    </magic>
    <glob pattern="*.ranklane-index"/>
  </mime-type>
</mime-info>
