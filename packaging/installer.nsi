; The Windows installer. It installs for one user, so it needs no administrator. Run it after build.py.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh
!searchparse /file "..\core\about.py" 'VERSION = "' VERSION '"'
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Mixwright"

Name "Mixwright"
BrandingText "Mixwright ${VERSION}"
OutFile "..\dist\Mixwright-${VERSION}-windows-amd64-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\Mixwright"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "Mixwright"
VIAddVersionKey FileDescription "Mixwright installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

!define MUI_ICON "..\build\package\mixwright.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs Mixwright ${VERSION} for you alone, in$\n$\n$INSTDIR$\n$\nIt needs no \
    administrator and no network. Your studies and preferences stay as they are."
!define MUI_FINISHPAGE_RUN "$INSTDIR\Mixwright.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a running program. Taking files from under one could lose its unsaved work.
!macro WaitUntilClosed EXECUTABLE
    ${DoWhile} ${FileExists} "$INSTDIR\${EXECUTABLE}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${EXECUTABLE}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL "Mixwright is running. Save your work and close it, then retry." /SD IDCANCEL IDRETRY +2
        Abort "Mixwright is running, so nothing was changed."
    ${Loop}
!macroend

; Only the program's own files: a user may have saved a study beside them.
!macro RemoveProgram
    !insertmacro WaitUntilClosed Mixwright.exe
    !insertmacro WaitUntilClosed mixwright-cli.exe
    ${If} ${FileExists} "$INSTDIR\_internal\mixwright\*"
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
    Delete "$INSTDIR\Mixwright.exe"
    Delete "$INSTDIR\mixwright-cli.exe"
    Delete "$INSTDIR\Uninstall.exe"
!macroend

!macro RefreshExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"  ; SHCNE_ASSOCCHANGED
!macroend

Section
    !insertmacro RemoveProgram  ; an older version's libraries must not mingle with these
    SetOutPath "$INSTDIR"
    File /r "..\dist\Mixwright\*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    SetOutPath "$DOCUMENTS"  ; where the shortcut starts
    CreateShortcut "$SMPROGRAMS\Mixwright.lnk" "$INSTDIR\Mixwright.exe"

    WriteRegStr HKCU "${CLASSES}\.mxw" "" "Mixwright.Study"
    WriteRegStr HKCU "${CLASSES}\Mixwright.Study" "" "Mixwright study"
    WriteRegStr HKCU "${CLASSES}\Mixwright.Study\DefaultIcon" "" "$INSTDIR\Mixwright.exe,0"
    WriteRegStr HKCU "${CLASSES}\Mixwright.Study\shell\open\command" "" '"$INSTDIR\Mixwright.exe" "%1"'
    !insertmacro RefreshExplorer

    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0
    WriteRegStr HKCU "${LISTING}" DisplayName "Mixwright"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "$INSTDIR\Mixwright.exe,0"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Mixwright.lnk"
    ReadRegStr $0 HKCU "${CLASSES}\.mxw" ""
    ${If} $0 == "Mixwright.Study"
        DeleteRegKey HKCU "${CLASSES}\.mxw"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES}\Mixwright.Study"
    DeleteRegKey HKCU "${LISTING}"
    !insertmacro RefreshExplorer
SectionEnd
