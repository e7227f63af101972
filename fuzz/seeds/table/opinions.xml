<?xml version="1.0"?>
<Reviews><Review rid="1"><sentence><text>الغرفة &amp; حلوة</text>
<Opinion category="ROOMS" polarity="positive"/></sentence></Review></Reviews>
